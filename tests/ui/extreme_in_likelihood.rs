fn main() {
    let _ = wilks::model! {
        data x;
        param b;
        loglik += -max(exp(b * x));
    };
}
