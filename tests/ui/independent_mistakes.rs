fn main() {
    let _ = wilks::model! {
        data y;
        param mu, sigma > 0;
        y ~ Normal(log(mu), sigam);
        mu ~ Normal(0);
    };
}
