fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        y ~ Normal(mu, 1);
        if x > 0 { report twice = 2 * mu; }
    };
}
