fn main() {
    let _ = wilks::model! {
        data y;
        param p in 0..1;
        y ~ Categorical(p, _);
    };
}
