fn main() {
    let _ = wilks::model! {
        data x, y;
        param k > 0;
        ode {
            i(k) = 1;
            di/dt = -i;
        }
        y ~ Poisson(i(x));
    };
}
