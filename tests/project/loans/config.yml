data: data/loans.csv  # Made up, by a random generator.
seed: 2024
train_share: 0.7
trees: 60
