fn main() {
    let _ = wilks::model! {
        data y;
        param mu, sigma > 0
        y ~ Normal(mu, sigma);
    };
}
