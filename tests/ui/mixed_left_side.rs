fn main() {
    let _ = wilks::model! {
        data y;
        param mu, sigma > 0;
        y - mu ~ Normal(0, sigma);
    };
}
