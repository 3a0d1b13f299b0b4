fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        y ~ Normal(mu * (0 < x < 1), 1);
    };
}
