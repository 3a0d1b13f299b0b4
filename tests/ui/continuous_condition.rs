fn main() {
    let _ = wilks::model! {
        data x, y;
        param knot;
        y ~ Normal(if x < knot { 0 } else { 1 }, 1);
    };
}
