fn main() {
    let _ = wilks::model! {
        data y;
        param mu;
        y ~ Normal(mu, .5);
    };
}
