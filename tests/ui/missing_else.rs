fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        y ~ Normal(if x > 0 { mu }, 1);
    };
}
