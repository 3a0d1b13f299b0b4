fn main() {
    let _ = wilks::model! {
        data y;
        param mu;
        y[0] ~ Normal(mu, 1);
    };
}
