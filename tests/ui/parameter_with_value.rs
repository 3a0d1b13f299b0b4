fn main() {
    let _ = wilks::model! {
        data y;
        param mu = 1;
        y ~ Normal(mu, 1);
    };
}
