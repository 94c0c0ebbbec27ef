# Three daemons on your PostgreSQL, at forge:7411, in the place of forge.yaml. It needs an image and the secrets
# forge-tls, forge-tokens and forge-database; see docs/deploying.md.
apiVersion: v1
kind: Service
metadata:
  name: forge
spec:
  selector:
    app.kubernetes.io/name: forge
  ports:
    - name: grpc
      port: 7411
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: forge
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: forge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: forge
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: forge
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: forge
          # No registry has it. The .invalid name keeps a cluster from pulling a stranger's image instead of yours.
          image: registry.invalid/forge-beliefs
          # libpq's variables: PGHOST, PGUSER, PGPASSWORD and so on.
          envFrom:
            - secretRef:
                name: forge-database
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          args:
            - --store=postgresql://
            - --peer-listen=$(POD_IP):7413
            - --listen=0.0.0.0:7411
            - --tls-cert=/etc/forge/tls/tls.crt
            - --tls-key=/etc/forge/tls/tls.key
            - --tokens=/etc/forge/tokens/tokens
            # The kubelet's probes speak no TLS, so health has a port of its own.
            - --health-listen=0.0.0.0:7412
            - --metrics-listen=0.0.0.0:9411
            - --public-monitoring
            - --log-format=json
            # Half of the container's limit: the estimate leaves out the calls in progress.
            - --max-memory-bytes=2GiB
          ports:
            - name: grpc
              containerPort: 7411
            - name: peers
              containerPort: 7413
            - name: health
              containerPort: 7412
            - name: metrics
              containerPort: 9411
          startupProbe:
            grpc:
              port: 7412
              service: liveness
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            grpc:
              port: 7412
              service: liveness
            timeoutSeconds: 5
          readinessProbe:
            grpc:
              port: 7412
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
            limits:
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /etc/forge/tls
              readOnly: true
            - name: tokens
              mountPath: /etc/forge/tokens
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: forge-tls
            defaultMode: 0440
        - name: tokens
          secret:
            secretName: forge-tokens
            defaultMode: 0440
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: forge
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: forge
