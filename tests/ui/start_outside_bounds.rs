fn main() {
    let _ = wilks::model! {
        data y;
        param rate > 0 start -1;
        y ~ Poisson(rate);
    };
}
