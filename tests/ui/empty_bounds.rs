fn main() {
    let _ = wilks::model! {
        data y;
        param p in 1..0;
        y ~ Bernoulli(p);
    };
}
