fn main() {
    let _ = wilks::model! {
        data y;
        param mu baseline;
        y ~ Normal(mu, 1);
    };
}
