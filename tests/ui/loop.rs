fn main() {
    let _ = wilks::model! {
        data y;
        param mu;
        for i in 0..3 { y[i] ~ Normal(mu, 1); }
    };
}
