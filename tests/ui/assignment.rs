fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu, sigma > 0;
        eta = mu * x;
        y ~ Normal(eta, sigma);
    };
}
