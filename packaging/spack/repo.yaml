repo:
  namespace: sonde
