fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        y ~ Normal(mu + 2x, 1);
    };
}
