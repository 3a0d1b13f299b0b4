fn main() {
    let _ = wilks::model! {
        data y;
        param n: int > 0;
        y ~ Binomial(n, 0.5);
    };
}
