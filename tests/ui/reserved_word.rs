fn main() {
    let _ = wilks::model! {
        data y, weight;
        param mu;
        y ~ Normal(mu, 1);
    };
}
