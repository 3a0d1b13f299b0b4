fn main() {
    let _ = wilks::model! {
        data y;
        param mu;
        y ~ Normal(eta, 1);
        let eta = 2 * mu;
    };
}
