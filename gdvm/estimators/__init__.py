"""`GDVMClassifier`, the scikit-learn estimator, with its defaults and preprocessing."""
