fn main() {
    let _ = wilks::model! {
        data y;
        param mu, sigma > 0;
        y ~ Mixture(Normal(0, 1), Normal(mu, sigma));
    };
}
