fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        y ~ Normal(mu, 1);
        mu ~ Normal(x, 1);
    };
}
