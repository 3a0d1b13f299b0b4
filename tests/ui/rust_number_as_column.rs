fn main() {
    let y = [1.0, 2.0];
    let n = 2.0;
    let _ = wilks::model! {
        data y, n;
        param mu;
        y ~ Normal(mu, n);
    };
}
