fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        y ~ Normal(mu, count(x > 0));
    };
}
