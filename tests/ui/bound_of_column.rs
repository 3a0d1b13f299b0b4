fn main() {
    let _ = wilks::model! {
        data y;
        param top > y;
        y ~ Uniform(0, top);
    };
}
