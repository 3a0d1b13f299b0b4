fn main() {
    let _ = wilks::model! {
        param mu, sigma > 0;
        .. ~ Normal(mu, sigma);
    };
}
