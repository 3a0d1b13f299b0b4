fn main() {
    let _ = wilks::model! {
        data site: factor;
        param p in 0..1;
        site ~ Bernoulli(p);
    };
}
