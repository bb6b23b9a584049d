widths: [128, 64, 32]  # of the hidden layers
steps: 1500            # AdamW updates
batch_size: 512        # rows in an update; a smaller table is taken whole
learning_rate: 1.0e-2  # at its peak, after a short warm-up; it then falls linearly to 0
weight_decay: 0.01
huber_delta: 0.1       # in standard deviations of the output
validation_share: 0.2  # of the designs; they are used for the reported errors alone
seed: 0                # of the first weights and the batches
split_seed: 0          # of the choice of validation designs
