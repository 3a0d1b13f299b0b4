fn main() {
    let _ = wilks::model! {
        data y;
        param mu, mu;
        y ~ Normal(mu, 1);
    };
}
