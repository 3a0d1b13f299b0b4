fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu, sigma > 0;
        x..=y ~ Normal(mu, sigma);
    };
}
