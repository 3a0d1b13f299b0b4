fn main() {
    let _ = wilks::model! {
        data y;
        param mu, sigma > 0;
        log(y) ~ Normal(mu, sigma);
    };
}
