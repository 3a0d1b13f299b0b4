fn main() {
    let _ = wilks::model! {
        data y;
        param n > 0;
        y ~ Normal(n, 1);
        n ~ Poisson(3);
    };
}
