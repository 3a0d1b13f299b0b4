fn main() {
    let _ = wilks::model! {
        data y, site: factor;
        param b;
        y ~ Normal(b * site, 1);
    };
}
