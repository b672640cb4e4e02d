apiVersion: v2
name: mcgd
description: One mcgd training job, and optionally a server for its predictions
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
