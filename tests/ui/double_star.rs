fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu, sigma > 0;
        y ~ Normal(mu + x ** 2, sigma);
    };
}
