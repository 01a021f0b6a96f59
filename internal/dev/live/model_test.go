//go:build live

package live

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"trolley/pipeline/workspace"
)

const repository = "HuggingFaceTB/SmolLM2-135M-Instruct"

// model returns a folder of weights, and whether they are trained ones.
func model(t *testing.T) (folder string, trained bool) {
	folder, err := filepath.Abs(filepath.Join("../../..", ".cache", repository))
	for _, name := range []string{"config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"} {
		file := filepath.Join(folder, name)
		if _, absent := os.Stat(file); absent != nil && err == nil {
			err = download(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co")+"/"+repository+"/resolve/main/"+name, file)
		}
	}
	if err != nil {
		t.Logf("NOT A TRAINED MODEL: %s cannot be downloaded (%v), so this test uses random weights", repository, err)
		return randomModel(t), false
	}
	t.Logf("using %s", repository)
	return folder, true
}

func download(url, file string) error {
	response, err := (&http.Client{Timeout: 5 * time.Minute}).Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	return workspace.Replace(file, func(w io.Writer) error {
		_, err := io.Copy(w, response.Body)
		return err
	})
}

// randomModel writes a one-layer Llama whose tokens are single bytes.
func randomModel(t *testing.T) string {
	const width, tokens = 64, 258
	folder := t.TempDir()
	encode := func(value any) []byte {
		data, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	write(t, filepath.Join(folder, "config.json"), encode(map[string]any{
		"architectures": []string{"LlamaForCausalLM"}, "vocab_size": tokens, "hidden_size": width, "intermediate_size": width,
		"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2, "max_position_embeddings": 4096,
		"rms_norm_eps": 1e-5, "rope_theta": 10000, "bos_token_id": 256, "eos_token_id": 257,
	}))
	// Byte-level tokenizers spell the unprintable bytes with letters from U+0100 on.
	vocabulary, spare := map[string]int{}, rune(256)
	for b := range rune(256) {
		letter := b
		if b <= ' ' || b >= 127 && b <= 160 || b == 173 {
			letter, spare = spare, spare+1
		}
		vocabulary[string(letter)] = int(b)
	}
	write(t, filepath.Join(folder, "tokenizer.json"), encode(map[string]any{
		"model": map[string]any{"type": "BPE", "vocab": vocabulary, "merges": []string{"Ā Ā"}},
		"added_tokens": []map[string]any{
			{"id": 256, "content": "<|im_start|>", "special": true}, {"id": 257, "content": "<|im_end|>", "special": true},
		},
	}))
	write(t, filepath.Join(folder, "tokenizer_config.json"), encode(map[string]any{"bos_token": "<|im_start|>", "eos_token": "<|im_end|>"}))

	header, values, random := map[string]any{}, []byte{}, rand.New(rand.NewPCG(1, 1))
	add := func(name string, shape ...int) {
		start := len(values)
		for range shape[0] * (1 + (len(shape)-1)*(width-1)) {
			values = binary.LittleEndian.AppendUint32(values, math.Float32bits(float32(0.1*random.NormFloat64())))
		}
		header[name+".weight"] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(values)}}
	}
	add("model.embed_tokens", tokens, width)
	add("lm_head", tokens, width)
	for _, name := range []string{"norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"} {
		add("model."+name, width)
	}
	for _, name := range []string{"self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"} {
		add("model.layers.0."+name+"_proj", width, width)
	}
	index := encode(header)
	write(t, filepath.Join(folder, "model.safetensors"),
		append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(index))), index...), values...))
	return folder
}
