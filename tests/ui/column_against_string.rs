fn main() {
    let _ = wilks::model! {
        data x, y;
        param b;
        y ~ Normal(b * (x == "north"), 1);
    };
}
