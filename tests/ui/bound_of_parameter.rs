fn main() {
    let _ = wilks::model! {
        data y;
        param lo, hi > lo;
        y ~ Uniform(lo, hi);
    };
}
