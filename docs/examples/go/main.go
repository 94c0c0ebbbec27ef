// Raises an alarm through stubs made by `buf generate`. Its argument is the daemon's address.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	forge "example/generated/forge/v1"
)

func main() {
	connection, err := grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	reply, err := forge.NewBeliefServiceClient(connection).AddBeliefs(context.Background(), &forge.AddBeliefsRequest{
		Session: "from-go",
		Options: &forge.WriteOptions{Author: "gopher", RequestId: rand.Text()},
		Beliefs: []*forge.NewBelief{
			{Kind: forge.BeliefKind_BELIEF_KIND_ACTION, Statement: "normalize_weights() called on all layers", Id: "norm"},
			{
				Kind:      forge.BeliefKind_BELIEF_KIND_EXPECTATION,
				Statement: "All layer weights have RMS ≈ 1.0",
				DependsOn: []*forge.Dependency{{Id: "norm"}},
			},
			{Kind: forge.BeliefKind_BELIEF_KIND_OBSERVATION, Statement: "Layer 2 weights have RMS 1.62"},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Outcome.Verdict, reply.Outcome.VerdictReason)
}
