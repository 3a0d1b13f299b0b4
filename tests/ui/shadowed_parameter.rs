fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        let mu = 2 * x;
        y ~ Normal(mu, 1);
    };
}
