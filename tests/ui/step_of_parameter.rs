fn main() {
    let _ = wilks::model! {
        data y;
        param mu;
        y ~ Normal(floor(mu), 1);
    };
}
