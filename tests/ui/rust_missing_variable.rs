fn main() {
    let _ = wilks::model! {
        data z;
        param mu;
        z ~ Normal(mu, 1);
    };
}
