fn main() {
    let _ = wilks::model! {
        data y;
        param rate > 0;
        y ~ Poison(rate);
    };
}
