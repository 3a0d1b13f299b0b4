fn main() {
    let _ = wilks::model! {
        data y;
        param mu > 0;
        y ~ Mixture(0.5 => Poisson(mu), _ => Normal(mu, 1));
    };
}
