fn main() {
    let _ = wilks::model! {
        data y;
        param mu, w > 0;
        y ~ Normal(mu, 1) weight w;
    };
}
