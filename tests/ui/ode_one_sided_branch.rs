fn main() {
    let _ = wilks::model! {
        data x, y;
        param k > 0;
        ode {
            i(0) = 1;
            if t < 3 { di/dt = k; }
        }
        y ~ Poisson(i(x));
    };
}
