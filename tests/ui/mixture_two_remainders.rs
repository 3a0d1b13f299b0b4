fn main() {
    let _ = wilks::model! {
        data y;
        param mu, sigma > 0;
        y ~ Mixture(_ => Normal(0, 1), _ => Normal(mu, sigma));
    };
}
