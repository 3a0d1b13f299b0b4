fn main() {
    let _ = wilks::model! {
        data x, y;
        param rate > 0;
        (y..=y) - (x..=x) ~ Poisson(rate);
    };
}
