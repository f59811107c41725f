"""What ``Classifier`` and the train and predict commands are made of."""
