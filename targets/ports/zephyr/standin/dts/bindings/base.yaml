properties:
  compatible:
    type: string-array
    required: true
  status:
    type: string
    enum: [okay, disabled]
