fn main() {
    let _ = wilks::model! {
        data y;
        param mu;
        y ~ Normal(mu, 1);
        report twice = 2 * mu;
        report twice = mu + mu;
    };
}
