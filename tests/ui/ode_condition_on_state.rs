fn main() {
    let _ = wilks::model! {
        data x, y;
        param k > 0;
        ode {
            i(0) = 1;
            di/dt = if i > 5 { 0 } else { k };
        }
        y ~ Poisson(i(x));
    };
}
